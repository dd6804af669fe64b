"""A made-up history, written in the clients' own formats and read by the real stores."""
