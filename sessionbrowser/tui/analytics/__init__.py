"""The parts of the analytics screen."""
