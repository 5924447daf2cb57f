"""Many seeds."""
