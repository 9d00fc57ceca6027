import "./shell.css";
import "./title";
import { useEffect } from "preact/hooks";
import { me, tenant } from "../api/identity";
import { Loaded } from "../ui";
import { Confirmation } from "../ui/Dialog";
import { Toast } from "../ui/toast";
import { checkSession, sessionFault } from "./session";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App() {
  const who = me.value;
  if (who === undefined) return <Starting />;
  if (who === null) return <SignIn />;
  return (
    <>
      <Shell key={`${who.name}/${tenant.value}`} me={who} />
      <Confirmation />
      <Toast />
    </>
  );
}

const check = () => void checkSession();

/** Keeps asking, since a wall display has nobody to press a button. */
function Starting() {
  useEffect(() => {
    check();
    const timer = setInterval(check, 3000);
    return () => clearInterval(timer);
  }, []);
  return (
    <main class="sign-in">
      <Loaded of={{ error: sessionFault.value, loading: true, reload: check }}>{() => null}</Loaded>
    </main>
  );
}
