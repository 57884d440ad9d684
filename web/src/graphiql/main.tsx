import { GraphiQL, type GraphiQLProps } from "graphiql";
import "graphiql/style.css";
import { createClient } from "graphql-sse";
import { getOperationAST, OperationTypeNode, type ExecutionResult } from "graphql";
import examples from "../../examples.graphql?raw";
import { callerHeaders } from "../api/client";
import { Account } from "../shell/Account";
import logo from "../shell/logo.svg";
import { start } from "../shell/start";
import { withTenant } from "../shell/tenantAddress";
import { useTheme } from "../shell/theme";
import "./graphiql.css";
import { mendAccessibility } from "./mendAccessibility";

const fetcher: GraphiQLProps["fetcher"] = async (request, options) => {
  const headers = { ...callerHeaders(), ...options?.headers };
  const operation = options?.documentAST && getOperationAST(options.documentAST, request.operationName);
  if (operation?.operation === OperationTypeNode.SUBSCRIPTION) {
    return createClient({ url: "/graphql", headers }).iterate({
      ...request,
      operationName: request.operationName ?? undefined,
    }) as AsyncIterable<ExecutionResult>;
  }
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(request),
  });
  return (await response.json()) as ExecutionResult;
};

function Explorer() {
  return (
    <div className="explorer">
      <header className="topbar">
        <a href={withTenant("/")} className="brand">
          <img src={logo} alt="" width={22} height={22} />
          schemagate
        </a>
        <h1>GraphiQL</h1>
        <Account />
      </header>
      <main>
        <GraphiQL fetcher={fetcher} defaultQuery={examples} forcedTheme={useTheme()} />
      </main>
    </div>
  );
}

mendAccessibility();
start(<Explorer />);
