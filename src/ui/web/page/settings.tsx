// The settings page. A change is saved as it is made, for the project or user-wide.
import { ArrowLeft } from "lucide-preact";
import { useState } from "preact/hooks";
import type { SettingKey, Settings } from "../../../model/settings.js";
import { call, messageOf, useAnswer } from "./client.js";
import { Segments, Warning } from "./parts.js";

type Value = Settings[SettingKey];

const CAPTURES: Readonly<Record<Settings["capture"], string>> = {
  edits: "Only the files that edit tools name.",
  shell: "Also what shell commands and other tools change.",
  workspace: "Also everyone else’s changes, so that the whole workspace can be restored.",
};

const Captures = () => (
  <dl>{Object.entries(CAPTURES).flatMap(([capture, records]) => [<dt>{capture}</dt>, <dd>{records}</dd>])}</dl>
);

const Field = ({ name, value, onChange }: { name: SettingKey; value: Value; onChange: (value: Value) => void }) => {
  const common = { id: `setting-${name}`, "aria-describedby": `about-${name}` };
  if (typeof value === "boolean")
    return <input {...common} type="checkbox" role="switch" checked={value} onChange={() => onChange(!value)} />;
  if (name === "capture")
    return (
      <select {...common} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {Object.keys(CAPTURES).map((capture) => (
          <option key={capture}>{capture}</option>
        ))}
      </select>
    );
  // Left to the browser, so that a live update does not wipe what is being typed.
  const typed = { ...common, key: value, defaultValue: String(value) };
  return typeof value === "number" ? (
    <input
      {...typed}
      type="number"
      step="any"
      onChange={({ currentTarget }) => onChange(currentTarget.value === "" ? "" : currentTarget.valueAsNumber)}
    />
  ) : (
    <input {...typed} type="text" onChange={({ currentTarget }) => onChange(currentTarget.value)} />
  );
};

interface SettingsProps {
  revision: number;
  onSaved: () => void;
  onBack: () => void;
}

export const SettingsPage = ({ revision, onSaved, onBack }: SettingsProps) => {
  const { value: view, error } = useAnswer("settings", {}, revision);
  const [forAll, setForAll] = useState(false);
  const [refused, setRefused] = useState<{ readonly key: SettingKey; readonly why: string }>();
  if (!view) return error === undefined ? null : <Warning>{error}</Warning>;

  const row = ({ key, about }: (typeof view.keys)[number]) => {
    const userWide = forAll || key === "diffTool";
    const own = (userWide ? view.user : view.project)[key];
    const save = (value: Value | undefined) =>
      void call("configure", { userWide, key, value }).then(
        () => (setRefused(undefined), onSaved()),
        (failure: unknown) => setRefused({ key, why: messageOf(failure) }),
      );
    return (
      <li key={`${key} ${userWide}`}>
        <div>
          <label for={`setting-${key}`}>{key}</label>
          <p id={`about-${key}`}>
            {about}
            {userWide && key in view.project && " · this project has its own value"}
            {!userWide && own === undefined && key in view.user && " · set user-wide"}
          </p>
        </div>
        {own !== undefined && (
          <button class="quiet" aria-label={`Reset ${key}`} onClick={() => save(undefined)}>
            Reset
          </button>
        )}
        <Field name={key} value={own ?? view.user[key] ?? view.defaults[key]} onChange={save} />
        {key === "capture" && <Captures />}
        {refused?.key === key && <Warning urgent>{refused.why}</Warning>}
      </li>
    );
  };

  return (
    <div class="settings scroll">
      <header>
        <button class="quiet" aria-label="Back to the timeline" onClick={onBack}>
          <ArrowLeft />
        </button>
        <h2>Settings</h2>
        <Segments
          label="Where settings apply"
          value={forAll}
          onChange={setForAll}
          options={[
            { value: false, label: "This project" },
            { value: true, label: "All projects" },
          ]}
        />
      </header>
      {view.problems.map((problem) => (
        <Warning key={problem}>{problem}</Warning>
      ))}
      <ul class="card">{view.keys.map(row)}</ul>
    </div>
  );
};
