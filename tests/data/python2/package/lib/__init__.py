from utils import scale
