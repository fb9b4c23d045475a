"""What a trace shows to have happened, and what that allows an implementation to answer.

Nothing here knows how an implementation works, and nothing reads a file under `local/`.
"""
