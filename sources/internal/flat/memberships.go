package flat

// Memberships holds, for each user or role, the roles that it is directly a member of.
type Memberships[K comparable] map[K][]K

// Held is the given principals and every role that they hold, at any depth.
func (m Memberships[K]) Held(principals ...K) map[K]bool {
	held := map[K]bool{}
	for i := 0; i < len(principals); i++ {
		if principal := principals[i]; !held[principal] {
			held[principal] = true
			principals = append(principals, m[principal]...)
		}
	}
	return held
}
