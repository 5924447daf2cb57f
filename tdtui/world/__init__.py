"""From text to a World (what is where) to an Mdp (what each action leads to)."""
