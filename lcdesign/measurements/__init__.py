"""What is known of a compound: public sources, users' lab sheets, and merging them."""
