/** Takes over the parallel streams of an unmodified program. Not part of the API. */
package sunda.agent;
