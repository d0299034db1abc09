import numpy as np
from keras import ops
from keras.layers import Conv2D, Input
from keras.models import Model
from keras.utils import PyDataset
from PIL import Image
from compat_callbacks import kept

rng = np.random.RandomState(12)
scans = rng.rand(20, 6, 6, 1).astype('float32')
masks = (scans > 0.6).astype('float32')


class Scans(PyDataset):
    def __init__(self, scans, masks, batch_size):
        super().__init__()
        self.scans, self.masks, self.batch_size = scans, masks, batch_size

    def __len__(self):
        return len(self.scans) // self.batch_size

    def __getitem__(self, index):
        rows = slice(index * self.batch_size, (index + 1) * self.batch_size)
        return self.scans[rows] * 2 - 1, self.masks[rows]


def dice_loss(y_true, y_pred, smooth=1.0):
    overlap = ops.sum(y_true * y_pred)
    return 1 - (2 * overlap + smooth) / (ops.sum(y_true) + ops.sum(y_pred) + smooth)


inputs = Input((6, 6, 1))
hidden = Conv2D(2, (3, 3), activation='tanh', padding='same')(inputs)
model = Model(inputs, Conv2D(1, (1, 1), activation='sigmoid')(hidden))
model.compile(kept.SGD(learning_rate=0.8, decay=0.1), dice_loss)
model.fit(Scans(scans[:16], masks[:16], 4), epochs=2, verbose=0)

predicted = model.predict(Scans(scans[16:], masks[16:], 2), verbose=0)
found, wanted = predicted > 0.5, masks[16:] > 0
print('IoU = %.4f' % ((found & wanted).sum() / (found | wanted).sum()))
for number, mask in enumerate(predicted[:2]):
    Image.fromarray(np.uint8(mask[..., 0] * 255)).save('%d_predict.png' % number)
