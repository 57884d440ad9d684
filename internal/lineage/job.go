package lineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/schemagate/schemagate/internal/asset"
	"github.com/schemagate/schemagate/internal/catalog"
)

// Job is a job that events have named.
type Job struct {
	Namespace string
	Name      string
	// Owner is as its events report, or else its declared producer's.
	Owner string
}

// URN implements [asset.Asset].
func (j *Job) URN() asset.URN { return asset.NewURN(asset.JobScheme, j.Namespace, j.Name) }

// AssetKind implements [asset.Asset].
func (*Job) AssetKind() asset.Kind { return asset.Job }

// Title implements [asset.Asset].
func (j *Job) Title() string { return j.Name }

// ReportedOwner implements [asset.Asset].
func (j *Job) ReportedOwner() string { return j.Owner }

// Owner describes a job.
type Owner string

func (x *Index) job(n *Node) *Job {
	job := *n.asset.(*Job)
	job.Owner = cmp.Or(string(FactsOf[Owner](n)), x.owners[job.Namespace])
	return &job
}

// Job looks a job up.
func (c *Compiler) Job(id asset.JobID) *Node {
	job := &Job{Namespace: id.Namespace, Name: id.Name}
	n := c.Asset(job)
	if n.asset == job { // The node is new, and may outlive the record.
		job.Namespace, job.Name = strings.Clone(id.Namespace), strings.Clone(id.Name)
	}
	return n
}

// SetOwners gives, by namespace, the owners of the jobs that name none.
func (c *Compiler) SetOwners(owners map[string]string) {
	c.owners = owners
	for _, n := range c.others {
		c.touch(n)
	}
}

// StaleJobs calls visit, in a steady order, with each job that names fields which the latest versions lack.
func (g *Graph) StaleJobs(visit func(job *Job, fields []string)) {
	defer g.read()()
	fields := map[*Node][]string{}
	for u := range g.x.stale {
		fields[u.job] = append(fields[u.job], u.stale...)
	}
	for _, n := range slices.SortedFunc(maps.Keys(fields), CompareNodes) {
		slices.Sort(fields[n])
		visit(g.x.job(n), slices.Compact(fields[n]))
	}
}

// Jobs lists, by namespace and name, the jobs of a namespace, or all for an empty one.
func (g *Graph) Jobs(namespace string) []*Job {
	defer g.read()()
	var jobs []*Job
	for _, n := range g.x.others {
		if n.Kind == asset.Job && (namespace == "" || n.asset.(*Job).Namespace == namespace) {
			jobs = append(jobs, g.x.job(n))
		}
	}
	slices.SortFunc(jobs, func(a, b *Job) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	return jobs
}

// Inputs lists the tables that a job reads now.
func (g *Graph) Inputs(job *Job) []*catalog.Table { return g.tablesOf(job, Upstream) }

// Outputs lists the tables that a job writes now.
func (g *Graph) Outputs(job *Job) []*catalog.Table { return g.tablesOf(job, Downstream) }

func (g *Graph) tablesOf(job *Job, direction Direction) []*catalog.Table {
	defer g.read()()
	found := map[*Node]bool{}
	if n := g.x.others[job.URN()]; n != nil {
		for _, l := range n.Made {
			if end := direction.FarEnd(l); end.Kind == asset.Table && !l.Retired() {
				found[end] = true
			}
		}
	}
	var tables []*catalog.Table
	for _, n := range slices.SortedFunc(maps.Keys(found), CompareNodes) {
		tables = append(tables, g.x.TableAsset(n, nil))
	}
	return tables
}
