"""RLlib's module and algorithms for the environment."""
