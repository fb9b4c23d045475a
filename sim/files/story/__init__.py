"""A run of the files protocol in words and as a picture, both made from one row of beats."""
