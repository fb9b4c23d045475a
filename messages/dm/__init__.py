"""The service protocol over HTTP: the server, its client and the `dm` command."""
