"""Which well-known tables share rows or describe the same objects, and so count once."""

_FAMILIES = (
    ("adult", "ada", "ada_agnostic", "ada_prior"),
    ("Basketball_c", "Performance-Prediction"),
    ("car", "car-evaluation"),
    ("churn", "Telecom_Churn_Dataset"),
    ("cmc", "contraceptive_method_choice"),
    ("credit-default", "credit_card_clients_default"),
    ("credit-g", "statlog"),
    ("dis", "allbp", "allrep", "thyroid", "thyroid-ann", "thyroid-dis"),
    ("eye_movements", "eye_movements_bin"),
    ("heloc", "FICO-HELOC-cleaned"),
    ("kr-vs-k", "kropt"),
    ("magic", "MagicTelescope"),
    ("Marketing_Campaign", "Customer_Personality_Analysis"),
    tuple(
        f"mfeat-{kind}"
        for kind in ("pixel", "factors", "fourier", "karhunen", "morphological", "zernike")
    ),
    tuple(f"one-hundred-plants-{kind}" for kind in ("shape", "margin", "texture")),
    ("online_shoppers", "online_shoppers_intention"),
    ("ozone_level", "ozone-level-8hr"),
    ("pc1", "pc3", "PieChart3", "PizzaCutter3"),
    ("Shipping", "E-CommereShippingData"),
    ("shrutime", "Bank_Customer_Churn", "Bank_Customer_Churn_Dataset"),
    ("splice", "dna"),
    ("wine", "wine-quality-red", "wine-quality-white"),
)
_FIRST_OF = {name: names[0] for names in _FAMILIES for name in names}


def family_of(name: str) -> str:
    """For a table's name in the package's catalog or in TALENT."""
    return _FIRST_OF.get(name, name)
