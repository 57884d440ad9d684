package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/check"
	"github.com/schemagate/schemagate/internal/check/script"
	"github.com/schemagate/schemagate/internal/gate"
	"github.com/schemagate/schemagate/internal/report"
	"github.com/schemagate/schemagate/sources/dburl"
)

// readMigrations reads files and folders, each file once.
func (p *Program) readMigrations(paths []string) (files []script.File, err error) {
	named := map[string]bool{}
	for _, path := range paths {
		found, err := migrationsAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if !named[file.Name] {
				named[file.Name], files = true, append(files, file)
			}
		}
	}
	size := 0
	for i := range files {
		content, err := p.readInput(files[i].Name, check.MaxBytes)
		if err != nil {
			return nil, errors.New(oneLine(err.Error()))
		}
		if size += len(content); size > check.MaxBytes {
			return nil, fmt.Errorf("the files are larger than the limit of %d MiB together", check.MaxBytes>>20)
		}
		if files[i].SQL, err = gate.Decode(content); err != nil {
			return nil, errors.New(oneLine(files[i].Name + ": " + err.Error()))
		}
		files[i].Name = filepath.ToSlash(files[i].Name)
	}
	return files, nil
}

// flywayBaseline is run only on an empty database.
var flywayBaseline = regexp.MustCompile(`^B\d[\d._]*__`)

// migrationsAt names a file, or those of a folder in the order that they would be run.
func migrationsAt(path string) (files []script.File, err error) {
	if dburl.Is(path) {
		return nil, errors.New("a URL was given in place of a file: put --database or --after before it")
	}
	if info, err := os.Stat(path); path == report.StandardInput || err != nil || !info.IsDir() {
		return []script.File{{Name: filepath.Clean(path)}}, nil
	}
	if plan, err := os.ReadFile(filepath.Join(path, "sqitch.plan")); err == nil {
		return plannedIn(path, string(plan)), nil
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && isSQLFile(entry.Name()):
			files = append(files, script.File{Name: filepath.Join(path, name)})
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("there is no .sql file in %s: for migrations in another language, use --after", oneLine(path))
	}
	script.Sort(files)
	return files, err
}

func isSQLFile(name string) bool {
	isSQL := slices.Contains([]string{".sql", ".psql", ".pgsql"}, strings.ToLower(filepath.Ext(name)))
	return isSQL && !strings.HasPrefix(name, ".") && !flywayBaseline.MatchString(name)
}

// plannedIn lists the deploy scripts of a sqitch project. A change that was reworked has its last script only.
func plannedIn(folder, plan string) (files []script.File) {
	for line := range strings.Lines(plan) {
		if words := strings.Fields(line); len(words) > 0 && !strings.ContainsAny(words[0][:1], "%@#-") {
			file := script.File{Name: filepath.Join(folder, "deploy", strings.TrimPrefix(words[0], "+")+".sql")}
			files = append(slices.DeleteFunc(files, func(f script.File) bool { return f == file }), file)
		}
	}
	return files
}
