export const ALERT_FIRED = "alert.fired";
export const ALERT_RESOLVED = "alert.resolved";
