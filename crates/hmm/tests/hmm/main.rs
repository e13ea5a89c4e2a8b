mod alarm;
mod brute_force;
mod decode;
mod hmmlearn;
mod score;
mod train;
mod world;
