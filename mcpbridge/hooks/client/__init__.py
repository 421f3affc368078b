"""What runs when a host calls `hook`, for a data folder or a team server alike. It needs no Django."""
