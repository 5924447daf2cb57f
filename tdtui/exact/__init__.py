"""The right answers: exact values, the errors against them, and the greedy route."""
