"""What is on screen, and all that a user can do with it. Nothing here draws."""
