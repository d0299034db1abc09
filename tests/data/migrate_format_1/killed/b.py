import keras
keras.optimizers.Adam(lr=1)
