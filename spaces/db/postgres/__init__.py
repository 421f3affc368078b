"""What only PostgreSQL needs, and its Django backend. Only `base`, `compiler` and `server` import the driver."""
