"""When each frame was taken and how hot it was, and the runs that frames make."""
