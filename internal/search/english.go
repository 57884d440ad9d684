package search

import (
	"slices"
	"strings"
)

// endings pairs those of a singular and its plural. Which one a word really takes is not known, and
// need not be: a wrong guess is no word, and so finds nothing.
var endings = [][2]string{
	{"", "s"}, {"s", "ses"}, {"x", "xes"}, {"z", "zes"}, {"z", "zzes"}, {"ch", "ches"}, {"sh", "shes"}, {"o", "oes"},
	{"y", "ies"}, {"lf", "lves"}, {"af", "aves"}, {"ife", "ives"}, {"sis", "ses"}, {"dex", "dices"}, {"tex", "tices"}, {"ix", "ices"},
	{"person", "people"}, {"child", "children"}, {"man", "men"}, {"foot", "feet"}, {"tooth", "teeth"}, {"mouse", "mice"},
	{"criterion", "criteria"}, {"medium", "media"}, {"axis", "axes"},
}

// minSingularLength lets "ids" find id, and keeps "is" from finding i.
const minSingularLength = 2

// otherNumbers lists what an English word may be in the plural, or in the singular. It leaves out the
// plurals that begin with the word, which a search finds anyway.
func otherNumbers(word string) (forms []string) {
	for _, ending := range endings {
		singular, plural := ending[0], ending[1]
		if stem, ok := strings.CutSuffix(word, plural); ok && len(stem+singular) >= minSingularLength && !strings.HasSuffix(word, "ss") {
			forms = append(forms, stem+singular)
		}
		if stem, ok := strings.CutSuffix(word, singular); ok && len(word) > minSingularLength && !strings.HasPrefix(plural, singular) {
			forms = append(forms, stem+plural)
		}
	}
	return forms
}

// fillers are in nearly every sentence, so they cannot stand for a text of which nothing has all words.
var fillers = strings.Fields(`a about all an and any are as at be by did do does each for from has have how i in is it its
	me my no not of on or our that the their this to was we were what when where which who with`)

func isFiller(t term) bool { return slices.Contains(fillers, t.key) }
