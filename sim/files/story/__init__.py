"""A run of the files protocol in words and as a picture, both made from the same story lines."""
