"""The table of flags is worked out from the planes in use alone, and must be right for the others too."""

import numpy as np

from workings.words import characters, unicode_16


def test_just_the_code_points_without_a_category_are_unassigned_in_all_planes():
    table = characters.installed_characters().table
    is_unassigned = [unicode_16.category(chr(code)) == "Cn" for code in range(characters.CODE_POINTS)]
    np.testing.assert_array_equal(table & characters.UNASSIGNED != 0, is_unassigned)


def test_each_property_holds_for_just_its_members_in_all_planes():
    table = characters.installed_characters().table
    for flag, members in characters._BY_PROPERTY.items():
        np.testing.assert_array_equal(table & flag != 0, characters.mask_of(members))
