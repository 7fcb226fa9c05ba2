"""Check digits. Each function takes a number in capitals, without separators, that already has the right shape."""

from collections.abc import Iterable
from itertools import cycle


def weighted(digits: str, weights: Iterable[int]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))


def luhn(number: str) -> bool:
    return sum(sum(divmod(int(digit) * times, 10)) for digit, times in zip(number[::-1], cycle((1, 2)))) % 10 == 0


def ean(number: str) -> bool:
    return weighted(number[::-1], cycle((1, 3))) % 10 == 0


def iban(number: str) -> bool:
    return int("".join(str(int(each, 36)) for each in number[4:] + number[:4])) % 97 == 1


def verhoeff(number: str) -> bool:
    check = 0
    for position, digit in enumerate(map(int, number[::-1])):
        for _ in range(position % 8):
            digit = int("1576283094"[digit])
        # Multiplication in the dihedral group of order 10: 0 to 4 are its rotations, 5 to 9 its reflections.
        check = (check + (digit if check < 5 else -digit)) % 5 + 5 * ((check < 5) != (digit < 5))
    return check == 0


def dni(number: str) -> bool:
    return "TRWAGMYFPDXBNJZSQVHLCKE"[int(number[:-1].translate(str.maketrans("XYZ", "012"))) % 23] == number[-1]


def codice_fiscale(number: str) -> bool:
    values = [int(each) if each.isdigit() else ord(each) - ord("A") for each in number]
    odd = sum(ord("BAFHJNPRTVCESULDGIMOQKWZYX"[value]) - ord("A") for value in values[:15:2])
    return (odd + sum(values[1:15:2])) % 26 == values[15]


def nir(number: str) -> bool:
    return 97 - int(number[:13].replace("2A", "19").replace("2B", "18")) % 97 == int(number[13:])


def steuer_id(number: str) -> bool:
    product = 10
    for digit in number[:-1]:
        product = ((int(digit) + product) % 10 or 10) * 2 % 11
    return (11 - product) % 10 == int(number[-1])


def belgian(number: str) -> bool:
    return any(97 - int(century + number[:9]) % 97 == int(number[9:]) for century in ("", "2"))


def hetu(number: str) -> bool:
    return "0123456789ABCDEFHJKLMNPRSTUVWXY"[int(number[:6] + number[-4:-1]) % 31] == number[-1]


def cpf(number: str) -> bool:
    return all(weighted(number, range(size + 1, 1, -1)) * 10 % 11 % 10 == int(number[size]) for size in (9, 10))


def curp(number: str) -> bool:
    values = map("0123456789ABCDEFGHIJKLMNÑOPQRSTUVWXYZ".index, number)
    return sum(value * (18 - position) for position, value in enumerate(values)) % 10 == 0


def resident_id(number: str) -> bool:
    return "10X98765432"[weighted(number, (2**power for power in range(17, 0, -1))) % 11] == number[-1]


def nric(number: str) -> bool:
    letters = {"S": "JZIHGFEDCBA", "T": "GFEDCBAJZIH", "F": "XWUTRQPNMLK", "G": "RQPNMLKXWUT", "M": "TRQPNJLKXWU"}
    return letters[number[0]][weighted(number[1:8], (2, 7, 6, 5, 4, 3, 2)) % 11] == number[-1]
