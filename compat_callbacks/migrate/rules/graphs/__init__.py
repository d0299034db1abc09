"""What old Keras could do because a model was part of one graph."""
