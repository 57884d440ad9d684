package openlineage

import (
	"strings"
	"testing"
)

func TestPasswordsInDriversOwnSyntaxAreStripped(t *testing.T) {
	for _, namespace := range []string{
		"jdbc:db2://db:50000/x:password=S3CRET;", "jdbc:teradata://db/USER=u,PASSWORD=S3CRET", "jdbc:mysql://address=(host=db)(user=u)(password=S3CRET)/x",
		"host=db user=u password=S3CRET", "Password=S3CRET;Server=db", "u/S3CRET@db:1521/x",
	} {
		if got := WithoutCredentials(namespace); got == "" || strings.Contains(got, "S3CRET") || WithoutCredentials(got) != got {
			t.Errorf("%s became %q", namespace, got)
		}
	}
}
