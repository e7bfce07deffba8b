import { LogIn, ShieldOff } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/Button";
import { TextField } from "../ui/fields";
import { Blank, Message } from "../ui/messages";
import { logIn, providerAddress, type Session, type User, useSession } from "./session";
import "./team.css";

/** What a team's server shows in place of its clusters: a login, or why there are none. */
export function Door({ session }: { session: Session }) {
  const hasEnded = useSession((state) => state.hasEnded);
  const { user, has_oidc, has_passwords } = session;
  if (user) return <NoRights user={user} />;
  return (
    <div className="card login stack">
      <div>
        <h2>Log in</h2>
        {hasEnded && <p className="muted">Your login has ended, and its streams with it.</p>}
      </div>
      {has_oidc && (
        <Button look="primary" icon={LogIn} onClick={() => location.assign(providerAddress())}>
          Log in with single sign-on
        </Button>
      )}
      {has_oidc && has_passwords && <p className="muted or">or</p>}
      {has_passwords && <PasswordForm isFirst={!has_oidc} />}
      {!has_oidc && !has_passwords && (
        <p>
          This server has no login page. Open it through your company's proxy, which tells it who
          you are.
        </p>
      )}
    </div>
  );
}

function PasswordForm({ isFirst }: { isFirst: boolean }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [error, setError] = useState<Error>();
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        setError(undefined);
        logIn(name, password).catch(setError);
      }}
    >
      <TextField
        label="Name"
        autoComplete="username"
        autoFocus={isFirst}
        required
        value={name}
        onChange={setName}
      />
      <TextField
        label="Password"
        type="password"
        autoComplete="current-password"
        required
        value={password}
        onChange={setPassword}
      />
      {error && (
        <p className="field-error" role="alert">
          <Message text={error.message} />
        </p>
      )}
      <Button look={isFirst ? "primary" : undefined} type="submit">
        Log in
      </Button>
    </form>
  );
}

function NoRights({ user: { login, admitted, roles } }: { user: User }) {
  if (login === "none") {
    return (
      <Blank icon={ShieldOff} title="Nothing is allowed yet">
        <p>
          This server allows nothing until its operator sets <code>ALLOW_TOPIC_INSPECT=true</code>,
          or gives it roles.
        </p>
      </Blank>
    );
  }
  const title = admitted ? "You have no rights on any topic" : "You may not use this server";
  return (
    <Blank icon={ShieldOff} title={title}>
      <p>
        {roles.length > 0
          ? `Your roles are: ${roles.join(", ")}.`
          : "You have no role that this server knows."}{" "}
        Ask its operator for one with the right <code>TOPIC_INSPECT</code>, and log in again.
      </p>
    </Blank>
  );
}
