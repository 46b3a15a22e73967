"""Lists and dicts that keep their values in a scratch file, for input larger than memory."""

import os
import pickle
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")


class SpooledList(Generic[T]):
    """Costs eight bytes of memory an entry. Several may share one scratch file."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._offsets = array("q")
        self._nested: dict[int, T] = {}

    def append(self, value: T) -> None:
        if type(value) in (SpooledList, SpooledDict):
            self._nested[len(self)] = value
            self._offsets.append(-1)
        else:
            self._offsets.append(self._scratch.seek(0, os.SEEK_END))
            self._scratch.write(pickle.dumps(value))

    def __getitem__(self, index: int) -> T:
        if index in self._nested:
            return self._nested[index]
        self._scratch.seek(self._offsets[index])
        value: T = pickle.load(self._scratch)  # Only ever bytes that `append` wrote.
        return value

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return len(self._offsets)


class SpooledDict(Mapping[K, T]):
    """Names for the entries of a spooled list. Only the names are in memory."""

    def __init__(self, values: SpooledList[T], names: Iterable[K] = ()) -> None:
        self._values = values
        self._places = {name: place for place, name in enumerate(names)}

    def add(self, key: K, value: T) -> None:
        self._places[key] = len(self._values)
        self._values.append(value)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __getitem__(self, key: K) -> T:
        return self._values[self._places[key]]

    def __iter__(self) -> Iterator[K]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
