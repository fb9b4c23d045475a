"""The steps of a files scenario. Each verb has its fields, its checks and its action together."""
