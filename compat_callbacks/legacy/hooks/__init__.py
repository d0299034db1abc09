"""What the providers of old names share. It knows none of them."""
