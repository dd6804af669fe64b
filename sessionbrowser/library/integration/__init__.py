"""Working inside a client: registering with it, and answering its hook."""
