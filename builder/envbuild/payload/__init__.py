"""What runs inside images: stand-alone, in Python 3.6 syntax, importing nothing else of envbuild."""
