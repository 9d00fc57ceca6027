import "./ui.css";

export { AgentStatus, doing, looks, Since, type Doing } from "./AgentStatus";
export { Chart, type Series } from "./Chart";
export { Button, Check, Field, RowButton, Segmented, textIn } from "./controls";
export { confirm, Dialog, FormDialog, useSubmit } from "./Dialog";
export { Badge, Card, Empty, Facts, Notice, Page, Stat, type Tone } from "./layout";
export { Loaded, Loading, useLoad, type Load } from "./Loaded";
export { Table, type Column } from "./Table";
export { act, toast } from "./toast";
