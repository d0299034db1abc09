"""contrib's `VocabularyProcessor`. The attributes have their old names, which saved files and scripts use."""

import collections
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from .. import registry

# An abbreviation, a word before a capital, or any other run of letters, hyphens and apostrophes.
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|[\w'-]+")


def tokenizer(documents: Iterable[str]) -> Iterator[list[str]]:
    return map(_WORD.findall, documents)


class CategoricalVocabulary:
    """Numbers words from 1 as they come. Once it is frozen, a new word is 0."""

    def __init__(self) -> None:
        self._unknown_token, self._support_reverse, self._freeze = "<UNK>", True, False
        self._freq: dict[Any, int] = collections.defaultdict(int)
        self._number([])

    def _number(self, words: Iterable[Any]) -> None:
        self._reverse_mapping = [self._unknown_token, *words]
        self._mapping = {word: number for number, word in enumerate(self._reverse_mapping)}

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        self._freeze = freeze

    def get(self, category: Any) -> int:
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self)
            self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        if self.get(category):
            self._freq[category] += count

    def trim(self, min_frequency: int) -> None:
        """Keep the words that came more often than this, the commonest first."""
        ranked = sorted(self._freq.items(), key=lambda item: (-item[1], item[0]))
        self._freq = {word: count for word, count in ranked if count > min_frequency}
        self._number(self._freq)

    def reverse(self, class_id: int) -> Any:
        return self._reverse_mapping[class_id]


@registry.helper
class VocabularyProcessor:
    """Turns texts into rows of word numbers, as `tf.contrib.learn.preprocessing.VocabularyProcessor` did.

    `restore` also reads the files that contrib saved. Both are pickles, so restore only files that you trust.
    To drop it, use `keras.layers.TextVectorization`, which numbers the words in another way.

    Args:
        max_document_length: Each row is cut to this length, or filled with zeros.
        min_frequency: If above zero, a word must come more often than this.
        vocabulary: The `vocabulary_` of another processor.
        tokenizer_fn: Takes the texts, and gives a list of words for each.

    Example:

    ```python
    rows = list(kept.VocabularyProcessor(4).fit_transform(["a good film", "a bad one"]))
    ```
    """

    def __init__(
        self,
        max_document_length: int,
        min_frequency: int = 0,
        vocabulary: Any = None,
        tokenizer_fn: Callable[[Any], Iterable[list[str]]] | None = None,
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[str]) -> "VocabularyProcessor":
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def transform(self, raw_documents: Iterable[str]) -> Iterator[np.ndarray]:
        for words in self._tokenizer(raw_documents):
            numbers = [self.vocabulary_.get(word) for word in list(words)[: self.max_document_length]]
            yield np.array(numbers + [0] * (self.max_document_length - len(numbers)), np.int64)

    def fit_transform(self, raw_documents: Iterable[str]) -> Iterator[np.ndarray]:
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents: Iterable[Iterable[int]]) -> Iterator[str]:
        return (" ".join(map(self.vocabulary_.reverse, numbers)) for numbers in documents)

    def save(self, filename: str) -> None:
        with tf.io.gfile.GFile(filename, "wb") as file:
            file.write(pickle.dumps(self))

    @staticmethod
    def restore(filename: str) -> "VocabularyProcessor":
        with tf.io.gfile.GFile(filename, "rb") as file:
            return _VocabularyUnpickler(file).load()


class _VocabularyUnpickler(pickle.Unpickler):
    """Finds these classes here, wherever they were when the file was saved."""

    def find_class(self, module: str, name: str) -> Any:
        own = {each.__name__: each for each in (VocabularyProcessor, CategoricalVocabulary, tokenizer)}
        has_moved = ".contrib.learn." in module or ".kept." in module
        return own[name] if has_moved and name in own else super().find_class(module, name)
