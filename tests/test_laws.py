from convexcover.verify import parametrize_with_laws


@parametrize_with_laws(["ball", "box", "ellipsoid", "hull", "open-box", "polytope"], examples=40)
def test_the_shipped_shapes_keep_the_laws(representation, law):
    law(representation)
