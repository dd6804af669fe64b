"""The pictures in screenshots/. `python -m tests.screenshots` draws them again from the demo."""
