"""The one `serve` that is a data folder's server: in the background, or in its owner's terminal."""
