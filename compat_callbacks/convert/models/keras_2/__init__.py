"""What only the files of Keras 2 on TensorFlow 2 need."""
