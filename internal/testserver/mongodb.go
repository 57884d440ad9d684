package testserver

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/schemagate/schemagate/sources"
)

// MongoServer is a MongoDB that asks for passwords, offers TLS and accepts fail points.
type MongoServer struct {
	*Process
	Port         int
	Certificates Certificates
	client       *mongo.Client
	names        atomic.Int64
}

var sharedMongo struct {
	sync.Mutex
	server *MongoServer
}

// MongoDB is the server that a package's tests share.
func MongoDB(t testing.TB) *MongoServer {
	t.Helper()
	sharedMongo.Lock()
	defer sharedMongo.Unlock()
	if sharedMongo.server == nil {
		sharedMongo.server = StartMongoDB(t, "")
	}
	return sharedMongo.server
}

const mongoPassword = "superuser-password"

// StartMongoDB starts a server of the caller's own: the one member of the named replica set, which
// calls itself localhost, or with no name a standalone.
func StartMongoDB(t testing.TB, replicaSet string) *MongoServer {
	t.Helper()
	program, dir := Program(t, "mongod", "mongodb"), Dir(t)
	server := &MongoServer{Port: FreePort(t), Certificates: NewCertificates(t, dir)}
	args := []string{
		"--dbpath", dir, "--bind_ip", "127.0.0.1", "--port", strconv.Itoa(server.Port), "--nounixsocket", "--auth", "--wiredTigerCacheSizeGB", "0.25",
		"--tlsMode", "allowTLS", "--tlsCertificateKeyFile", server.Certificates.BundleFile, "--tlsCAFile", server.Certificates.CAFile,
		"--tlsAllowConnectionsWithoutCertificates", "--setParameter", "enableTestCommands=1", "--setParameter", "diagnosticDataCollectionEnabled=false",
	}
	if replicaSet != "" {
		keyFile := filepath.Join(dir, "members.key")
		Must(t, os.WriteFile(keyFile, []byte("sharedByTheMembers"), 0o600))
		Own(t, keyFile)
		args = append(args, "--replSet", replicaSet, "--keyFile", keyFile)
	}
	address := server.config("admin").Address()
	server.Process = Start(t, Command(dir, program, args...), os.Kill, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})

	settings := options.Client().SetHosts([]string{address}).SetDirect(true)
	server.createSuperuser(t, settings, replicaSet)
	var err error
	server.client, err = mongo.Connect(settings.SetAuth(options.Credential{Username: "root", Password: mongoPassword}))
	Must(t, err)
	return server
}

// createSuperuser uses the right of a local client to create a server's first account.
func (s *MongoServer) createSuperuser(t testing.TB, settings *options.ClientOptions, replicaSet string) {
	t.Helper()
	client, err := mongo.Connect(settings)
	Must(t, err)
	defer func() { _ = client.Disconnect(context.Background()) }()
	admin := &MongoDatabase{Database: client.Database("admin")}
	if replicaSet != "" {
		admin.Exec(t, fmt.Sprintf(`{"replSetInitiate": {"_id": %q, "members": [{"_id": 0, "host": "localhost:%d"}]}}`, replicaSet, s.Port))
		Eventually(t, "the member is primary", func() bool {
			var hello struct {
				Primary bool `bson:"isWritablePrimary"`
			}
			return admin.RunCommand(context.Background(), bson.M{"hello": 1}).Decode(&hello) == nil && hello.Primary
		})
	}
	admin.Exec(t, fmt.Sprintf(`{"createUser": "root", "pwd": %q, "roles": ["root"]}`, mongoPassword))
}

func (s *MongoServer) config(database string) sources.Config {
	return sources.Config{Dialect: sources.MongoDB, Host: "127.0.0.1", Port: s.Port, Database: database, User: "root", Password: mongoPassword}
}

// MongoDatabase is one database, as the superuser sees it.
type MongoDatabase struct {
	*mongo.Database
	Server *MongoServer
	Config sources.Config
}

// Database names a database without creating it.
func (s *MongoServer) Database(name string) *MongoDatabase {
	return &MongoDatabase{s.client.Database(name), s, s.config(name)}
}

// NewDatabase loads the data sets into a database of its own.
func (s *MongoServer) NewDatabase(t testing.TB, dataSets ...string) *MongoDatabase {
	t.Helper()
	database := s.Database(fmt.Sprintf("db%d", s.names.Add(1)))
	database.Load(t, dataSets...)
	return database
}

// Load inserts data sets, each of which maps collections to their documents in Extended JSON.
func (d *MongoDatabase) Load(t testing.TB, dataSets ...string) {
	t.Helper()
	for _, dataSet := range dataSets {
		var collections map[string][]bson.D
		Must(t, bson.UnmarshalExtJSON([]byte(dataSet), false, &collections))
		for name, documents := range collections {
			if len(documents) == 0 {
				Must(t, d.CreateCollection(context.Background(), name))
				continue
			}
			_, err := d.Collection(name).InsertMany(context.Background(), documents)
			Must(t, err)
		}
	}
}

// Exec runs commands that are written in Extended JSON.
func (d *MongoDatabase) Exec(t testing.TB, commands ...string) {
	t.Helper()
	for _, text := range commands {
		var command bson.D
		Must(t, bson.UnmarshalExtJSON([]byte(text), false, &command))
		Must(t, d.RunCommand(context.Background(), command).Err())
	}
}

// Grant creates an account that has the actions on the collections, or with none named on the
// whole database, and returns its Config.
func (d *MongoDatabase) Grant(t testing.TB, actions []string, collections ...string) sources.Config {
	t.Helper()
	if len(collections) == 0 {
		collections = []string{""}
	}
	var privileges bson.A
	for _, collection := range collections {
		privileges = append(privileges, bson.M{"resource": bson.M{"db": d.Name(), "collection": collection}, "actions": actions})
	}
	config, admin := d.Config, d.Server.Database("admin")
	config.User, config.Password = fmt.Sprintf("reader%d", d.Server.names.Add(1)), "reader-password"
	role := bson.D{{Key: "createRole", Value: config.User}, {Key: "privileges", Value: privileges}, {Key: "roles", Value: bson.A{}}}
	Must(t, admin.RunCommand(context.Background(), role).Err())
	admin.Exec(t, fmt.Sprintf(`{"createUser": %q, "pwd": %q, "roles": [%[1]q]}`, config.User, string(config.Password)))
	return config
}

// URL signs in as the superuser.
func (d *MongoDatabase) URL() string {
	return fmt.Sprintf("mongodb://root:%s@%s/%s?authSource=admin", mongoPassword, d.Config.Address(), d.Name())
}
