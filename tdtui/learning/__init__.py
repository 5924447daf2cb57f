"""Learning from transitions, remembering how it went, and the exact answers to hold it to."""
