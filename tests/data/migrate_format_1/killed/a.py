import keras  # Keras 3

keras.optimizers.Adam(learning_rate=1)
