"""The standalone site: an ordinary, thin host project. Nothing imports it, since a host may have its own."""
