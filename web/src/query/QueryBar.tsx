import { ChevronsDownUp, ChevronsUpDown, Radio, Square, X } from "lucide-react";
import { useEffect } from "react";
import { errorText } from "../api/http";
import { Tail } from "../run/Tail";
import { useRunState } from "../run/useRunState";
import { focusOn } from "../shell/focus";
import { useLayout } from "../shell/layout";
import { useTab, useTabState } from "../tabs/Tab";
import { Button, IconButton } from "../ui/Button";
import { Segmented } from "../ui/fields";
import { Message } from "../ui/messages";
import { FormatSetting } from "./FormatSetting";
import { hasSource, MODES, sourceLabel } from "./form";
import { PartitionSetting } from "./PartitionSetting";
import { QUERY_ERROR_ID, QueryBox } from "./QueryBox";
import { RangeSetting } from "./RangeSetting";
import { rangeLabel } from "./range";

import { ColumnSetting, MoreSettings, OrderSetting } from "./settings";
import { ErrorsContext, useCheckedForm, useErrors, useForm } from "./useErrors";
import "./query.css";

export function QueryBar() {
  const tab = useTab();
  const collapsed = useTabState((state) => state.collapsed);
  const run = useTabState((state) => state.run);
  const live = useRunState(run, (state) => state.phase !== "ended") === true && run instanceof Tail;
  const runWithRows = useRunState(run, (state) => state.rows.length > 0 && run);
  useEffect(() => {
    if (runWithRows && useLayout.getState().collapseAfterSearch) tab.set({ collapsed: true });
  }, [tab, runWithRows]);

  return (
    <ErrorsContext value={useCheckedForm()}>
      <search className="query-bar" aria-label="Query">
        {collapsed ? <Collapsed live={live} /> : <Expanded live={live} />}
      </search>
    </ErrorsContext>
  );
}

function Expanded({ live }: { live: boolean }) {
  const tab = useTab();
  const mode = useTabState((state) => state.mode);
  const errors = useErrors();
  const error = errors[mode] ?? MODES.map(([other]) => errors[other]).find(Boolean);
  return (
    <>
      <div className="query-line">
        <div className="query-modes">
          <Segmented
            label="Search by"
            choices={MODES}
            value={mode}
            onChange={(mode) => tab.set({ mode })}
            onPointed={() => focusOn("query")}
          />
        </div>
        <div className="query-input">
          <QueryBox />
          <p id={QUERY_ERROR_ID} className="field-error" aria-live="polite">
            <Message text={errorText(error)} />
          </p>
        </div>
        <Actions live={live} />
      </div>
      <div className="query-line">
        <div className="query-chips">
          <OtherConditions />
          <RangeSetting live={live} />
          <OrderSetting live={live} />
          <PartitionSetting />
          <FormatSetting />
          <ColumnSetting />
          <MoreSettings />
        </div>

        <IconButton
          label="Collapse the form"
          icon={ChevronsDownUp}
          onClick={() => tab.set({ collapsed: true })}
        />
      </div>
    </>
  );
}

/** All conditions hold at once, so those that the bar is not editing stay in view. */
function OtherConditions() {
  const { tab, form } = useForm();
  const shown = useTabState((state) => state.mode);
  return MODES.filter(([mode]) => mode !== shown && form[mode]).map(([mode, label]) => (
    <span key={mode} className="condition">
      <button type="button" className="inline clip" onClick={() => tab.set({ mode })}>
        <span className="muted">and {label}</span>
        <span className="mono clip">{form[mode]}</span>
      </button>
      <IconButton
        label={`Remove the ${label} condition`}
        icon={X}
        onClick={() => tab.submit({ [mode]: "" })}
      />
    </span>
  ));
}

function Collapsed({ live }: { live: boolean }) {
  const { tab, form } = useForm();
  const conditions = MODES.map(([mode]) => form[mode]).filter(Boolean);
  return (
    <div className="query-line collapsed">
      <button
        type="button"
        className="query-summary"
        aria-expanded={false}
        onClick={() => tab.set({ collapsed: false })}
      >
        <ChevronsUpDown />
        <strong>{sourceLabel(form) || "No topic"}</strong>
        <span className="muted">{live ? "From now on" : rangeLabel(form)}</span>
        <span className="mono clip">{conditions.join(" · ")}</span>
      </button>
      <Actions live={live} />
    </div>
  );
}

function Actions({ live }: { live: boolean }) {
  const tab = useTab();
  const disabled = useTabState((state) => !hasSource(state.form));
  return (
    <>
      <Button look="primary" disabled={disabled} onClick={() => tab.start(false)}>
        Search
      </Button>
      <Button
        look={live ? "danger" : undefined}
        icon={live ? Square : Radio}
        disabled={disabled}
        onClick={() => tab.toggleLive()}
      >
        {live ? "Stop live" : "Live"}
      </Button>
    </>
  );
}
