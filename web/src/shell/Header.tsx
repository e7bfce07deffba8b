import { Clock, Moon, PanelLeft, Sun, SunMoon } from "lucide-react";
import { ClusterMenu } from "../clusters/ClusterMenu";
import { useDisplay } from "../display/settings";
import { LOCAL_ZONE, zoneLabel } from "../display/time";
import { PanelButtons } from "../send/PanelButtons";
import { UserMenu } from "../team/UserMenu";
import { IconButton } from "../ui/Button";
import { IconTrigger, Menu, MenuItem, Trigger } from "../ui/overlays";
import { Help } from "./Help";
import { useLayout } from "./layout";

const TIMES = [
  ["local", `Local time (${LOCAL_ZONE})`],
  ["utc", "UTC"],
  ["unix", "UNIX milliseconds"],
] as const;

const THEMES = [
  ["system", "As the system"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

/** `cluster` is that of the tab in view, if there is one. */
export function Header({ cluster }: { cluster?: string }) {
  const { theme, sidebar } = useLayout();
  const time = useDisplay((display) => display.time);
  const clock = (
    <Trigger className="quiet">
      <Clock />
      <span className="unseen">Times in</span>
      {zoneLabel(time)}
    </Trigger>
  );
  return (
    <header className="top">
      <h1 className="logo">ksift</h1>
      {cluster && <ClusterMenu cluster={cluster} />}
      {cluster && <PanelButtons />}
      <div className="top-tools push">
        {cluster && (
          <>
            <Menu trigger={clock} align="end">
              {TIMES.map(([style, label]) => (
                <MenuItem
                  key={style}
                  label={label}
                  chosen={style === time}
                  onAction={() => useDisplay.setState({ time: style })}
                />
              ))}
            </Menu>
            <IconButton
              label={sidebar ? "Hide the topics" : "Show the topics"}
              icon={PanelLeft}
              onClick={() => useLayout.setState({ sidebar: !sidebar })}
            />
            <Help />
          </>
        )}
        <Menu
          trigger={
            <IconTrigger label="Theme" icon={{ system: SunMoon, light: Sun, dark: Moon }[theme]} />
          }
          align="end"
        >
          {THEMES.map(([choice, label]) => (
            <MenuItem
              key={choice}
              label={label}
              chosen={choice === theme}
              onAction={() => useLayout.setState({ theme: choice })}
            />
          ))}
        </Menu>
        <UserMenu cluster={cluster} />
      </div>
    </header>
  );
}
