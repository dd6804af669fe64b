"""Sessions with edits worth looking at."""

CART = '''"""The shopping cart."""

from decimal import Decimal


class Cart:
    def __init__(self):
        self.items = []

    def add(self, item, quantity=1):
        self.items.append((item, quantity))

    def count(self):
        return sum(quantity for _, quantity in self.items)

    def is_empty(self):
        return not self.items

    def total(self):
        return sum(item.price * quantity for item, quantity in self.items)
'''
CHECKED = CART.replace(
    "        self.items.append",
    '        if quantity < 1:\n            raise ValueError("quantity must be at least 1")\n'
    "        self.items.append",
)
ROUNDED = CHECKED.replace("item.price * quantity", "round(item.price, 2) * quantity")
EXACT = CHECKED.replace("item.price * quantity", "Decimal(item.price) * quantity")
NOTES = "# 购物车 🛒\n\nPrices are [bold]rounded[/] to cents.\n"


def first_turn(home, client="claude-code"):
    scribe = home.scribe(client)
    scribe.prompt("Refuse empty quantities")
    scribe.edit("shop/cart.py", CART, CHECKED)
    scribe.reply("Quantities are checked now.")
    return scribe


def round_prices(scribe):
    scribe.prompt("Round the prices")
    scribe.edit("shop/cart.py", CHECKED, ROUNDED)
    scribe.edit("docs/cart notes.md", None, NOTES)
    scribe.reply("Prices are rounded.")
    return scribe


def cart_session(home, client="claude-code"):
    return round_prices(first_turn(home, client))


def two_attempts(home, client="claude-code"):
    """A session and its fork, which part at turn 2."""
    parent = first_turn(home, client)
    fork = parent.fork()
    round_prices(parent)
    fork.prompt("Use decimals for prices")
    fork.edit("shop/cart.py", CHECKED, EXACT)
    fork.shell("pytest", "3 passed")
    fork.edit("tests/test_cart.py", None, "def test_total():\n    assert Cart().total() == 0\n")
    fork.reply("Prices are exact.")
    return parent, fork
