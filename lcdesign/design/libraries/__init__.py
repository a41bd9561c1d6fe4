"""Libraries of molecules that can be made: from building blocks, or from the reagents on a shelf."""
