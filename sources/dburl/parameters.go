package dburl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schemagate/schemagate/sources"
)

// plainName makes one name of sslmode, ssl-mode, sslMode and "SSL Mode".
func plainName(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}

// harmless are the parameters that bear neither on which database is reached, nor on how safely, nor on its catalog.
var harmless = strings.Fields(`
	applicationname fallbackapplicationname appname app programname source clienttags workstationid driver serverversion
	clientencoding charset characterset characterencoding encoding collation connectioncollation useunicode
	timezone servertimezone connectiontimezone loc parsetime datestyle zerodatetimebehavior uselegacydatetimecode stringtype
	connectionlimit pooltimeout pgbouncer statementcachesize sockettimeout maxconnectionlifetime maxidleconnectionlifetime supa workaround uselibpqcompat
	pool pooling poolsize minpoolsize maxpoolsize minimumpoolsize maximumpoolsize connectionlifetime maxidletimems waitqueuetimeoutms
	poolmaxconns poolminconns poolmaxconnlifetime poolmaxconnidletime poolmode connmaxage reconnect autoreconnect
	preparedstatements preparedstatementcachesize preparethreshold defaultqueryexecmode statementcachecapacity binaryparameters
	cacheprepstmts useserverprepstmts rewritebatchedstatements rewritebatchedinserts interpolateparams
	multistatements multiplestatements allowmultiqueries allowpublickeyretrieval allownativepasswords allowuservariables createdatabaseifnotexist
	timeout logintimeout commandtimeout readtimeout writetimeout statementtimeout locktimeout idleintransactionsessiontimeout
	connecttimeoutms sockettimeoutms serverselectiontimeoutms wtimeoutms
	keepalive keepalives keepalivesidle keepalivesinterval keepalivescount tcpkeepalive tcpusertimeout
	targetsessionattrs targetservertype loadbalancehosts sslcompression sslsni sslnegotiation krbsrvname gsslib includeerrordetail
	multipleactiveresultsets persistsecurityinfo applicationintent multisubnetfailover hostnameincertificate isolationlevel
	retrywrites retryreads w journal readpreference readconcernlevel directconnection compressors uuidrepresentation`)

// refused are those that cannot be heeded, by what to do about them.
var refused = []struct{ names, advice string }{
	{"sslkey sslpassword sslidentity tlscertificatekeyfile tlscertificatekeyfilepassword", "client certificates are not supported: remove it and the certificate, and sign in with a password"},
	{"instancename", errNamedInstance.Error()},
	{"hostaddr", "give the address as the host"},
	{"requireauth requirepeer sslcrl sslcrldir sslminprotocolversion sslmaxprotocolversion", "that check would not be made: remove it to go on without"},
}

// tolerated are harmless with the values that start with one of these words, and otherwise ask for a way to sign in that we lack.
var tolerated = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "authmechanism": {"default", "scram"}, "authentication": {"sql"},
	"integratedsecurity": {"false", "no"}, "trustedconnection": {"false", "no"},
}

func isSecret(name string) bool {
	return slices.Contains([]string{"password", "pwd", "accesstoken"}, plainName(name))
}

func isParameter(name string) bool {
	return !errors.As((&address{}).set(name, ""), new(unknownParameter))
}

// unknownParameter is its name, where that is safe to show.
type unknownParameter string

func (name unknownParameter) Error() string {
	if name == "" {
		return "a parameter after the password is not supported: remove it, or escape the password if that is a part of it"
	}
	return fmt.Sprintf("the parameter %.40q is not supported: remove it", string(name))
}

// setPairs takes the results of a splitter.
func (a *address) setPairs(pairs []pair, err error) error {
	for i := 0; i < len(pairs) && err == nil; i++ {
		err = a.set(pairs[i].name, pairs[i].value)
		if errors.As(err, new(unknownParameter)) && i > 0 && isSecret(pairs[i-1].name) {
			return unknownParameter("")
		}
	}
	return err
}

// set takes one parameter. As in libpq, it wins over the rest of the URL, and a later one over an earlier one.
func (a *address) set(name, value string) error {
	switch plain := plainName(name); plain {
	case "host", "server", "servername", "datasource", "address":
		a.host = value
	case "port", "portnumber":
		a.port = value
	case "socket", "unixsocket", "socketpath":
		a.socket = strings.Trim(value, "()")
	case "user", "username", "userid", "uid":
		a.user = value
	case "password", "pwd":
		a.password = value
	case "database", "dbname", "databasename", "initialcatalog", "catalog", "servicename":
		a.database = value
	case "passfile":
		a.passFile = value
	case "service":
		a.service = value
	case "schema": // Prisma's, which is spelled exactly.
		a.searchPath = slices.DeleteFunc([]string{value}, func(name string) bool { return name == "" })
	case "searchpath", "currentschema", "schemasearchpath":
		a.searchPath = splitSearchPath(value)
	case "options":
		a.setOptions(value)
	case "connecttimeout", "connectiontimeout":
		seconds, _ := strconv.ParseInt(value, 10, 32)
		a.timeout = time.Duration(max(seconds, 0)) * time.Second
	case "accesstoken", "authsource", "replicaset":
		if value != "" {
			a.rest.Set(name, value)
		}
	default:
		if known, err := a.setTLS(plain, name, value); known {
			return err
		}
		return unheeded(plain, name, value)
	}
	return nil
}

func unheeded(plain, name, value string) error {
	if words, listed := tolerated[plain]; listed {
		if !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(strings.ToLower(value), word) }) {
			return fmt.Errorf("%s asks for a way to sign in that is not supported: remove it, and give a user and a password", name)
		}
		return nil
	}
	for _, r := range refused {
		if slices.Contains(strings.Fields(r.names), plain) {
			return fmt.Errorf("%s is not supported: %s", name, r.advice)
		}
	}
	if !slices.Contains(harmless, plain) {
		return unknownParameter(name)
	}
	return nil
}

var (
	serverOption = regexp.MustCompile(`(?:^|\s)(?:-c\s*|--)([\w.-]+)=((?:[^\s\\]|\\.)*)`)
	pathItem     = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s,]+`)
)

// setOptions reads libpq's "-c name=value". A read makes its own settings, so only the search path matters.
func (a *address) setOptions(options string) {
	for _, option := range serverOption.FindAllStringSubmatch(options, -1) {
		if plainName(option[1]) == "searchpath" {
			a.searchPath = splitSearchPath(backslashed.ReplaceAllString(option[2], "$1"))
		}
	}
}

func splitSearchPath(setting string) (path []string) {
	for _, item := range pathItem.FindAllString(setting, -1) {
		if len(item) > 1 && item[0] == '"' {
			item = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		} else {
			item = sources.FoldLower.Fold(item)
		}
		path = append(path, item)
	}
	return path
}
