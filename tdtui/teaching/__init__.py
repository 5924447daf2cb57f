"""What a user can do with runs, and what there is to say about them. Nothing here draws."""
