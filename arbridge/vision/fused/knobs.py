K: dict = {}


def k(name: str, default: float) -> float:
    return K.get(name, default)
