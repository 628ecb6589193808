package process

import "rankyoke/core/base/abi"

// ErrorClass gives the class of an error code.
func (p *Process) ErrorClass(code int, out abi.Ptr[int32]) error {
	class, err := p.codes.Class(code)
	if err != nil {
		return err
	}
	out.Set(int32(class))
	return nil
}

// ErrorString describes an error code.
func (p *Process) ErrorString(code int, out abi.Text, length abi.Ptr[int32]) error {
	if _, err := p.codes.Class(code); err != nil {
		return err
	}
	text := p.codes.Text(code)
	// The text of one of the program's own codes is the program's.
	if code <= abi.ErrLastcode {
		text = p.named(text)
	}
	stored := out.Put(text, abi.MaxErrorString)
	length.Set(stored)
	return nil
}

// AddErrorClass makes an error class for the program's own use.
func (p *Process) AddErrorClass(out abi.Ptr[int32]) error {
	class := p.codes.Add(abi.Undefined)
	out.Set(int32(class))
	return nil
}

// AddErrorCode makes an error code in a class.
func (p *Process) AddErrorCode(class int, out abi.Ptr[int32]) error {
	class, err := p.codes.Class(class)
	if err != nil {
		return err
	}
	code := p.codes.Add(class)
	out.Set(int32(code))
	return nil
}

// AddErrorString gives a text to one of the program's codes.
func (p *Process) AddErrorString(code int, text abi.Text) error {
	return p.codes.SetText(code, text.String())
}

// RemoveErrorClass removes one of the program's classes.
func (p *Process) RemoveErrorClass(class int) error { return p.codes.RemoveClass(class) }

// RemoveErrorCode removes one of the program's codes.
func (p *Process) RemoveErrorCode(code int) error { return p.codes.RemoveCode(code) }

// RemoveErrorString takes its text from one of the program's codes.
func (p *Process) RemoveErrorString(code int) error { return p.codes.RemoveText(code) }
