"""The Textual app. It draws a Session and sends it commands, and holds no learning state."""
